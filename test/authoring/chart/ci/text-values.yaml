replicas: "2"
