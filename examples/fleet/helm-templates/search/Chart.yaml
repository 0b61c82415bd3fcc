apiVersion: v2
name: search
version: 0.1.0
appVersion: 2.1.0
