image:
  tag: 1.6.0-rc.1
