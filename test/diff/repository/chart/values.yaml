size: 1
zone: none
colour: red
banner: none
shape: square
cache:
  enabled: true
