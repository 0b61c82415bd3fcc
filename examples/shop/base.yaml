image:
  tag: 1.50
config:
  logLevel: debug
env:
  - name: CURRENCY
    value: EUR
  - name: SUPPORT_EMAIL
    value: help@example.com
