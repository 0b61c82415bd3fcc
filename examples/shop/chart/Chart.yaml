apiVersion: v2
name: shop
description: A small web shop, to try Fathom on
version: 1.2.0
appVersion: "1.5.0"
