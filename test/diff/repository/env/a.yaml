size: 2
motd: plain
