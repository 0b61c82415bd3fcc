domain: staging.shop.example
shopVersion: 1.7.0-rc.1
