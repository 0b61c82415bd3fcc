bases:
  - bases/environments.yaml
---
releases:
  - name: web
    chart: ./chart
    values:
      - values/web.yaml.gotmpl
      - extra/w*.yaml
  - name: worker
    chart: ./chart
    values:
      - size: 7
        cache:
          enabled: false
