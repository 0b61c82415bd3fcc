shards: 3
