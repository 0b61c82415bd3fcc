apiVersion: v2
name: helpers
description: Moves values about in the ways that library charts do
version: 0.1.0
