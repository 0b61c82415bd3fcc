environments:
  default:
    values:
      - env/*.yaml
      - zone: north
