apiVersion: v2
name: authored
version: 0.1.0
