name: fathom
version: 0.1.0
usage: explain where every value comes from and goes
description: Renders charts, helmfiles and Argo CD Applications exactly, and explains every value. Needs Node 20.19 or later.
platformCommand:
  - command: node
    args: ["${HELM_PLUGIN_DIR}/bin/fathom.cjs"]
platformHooks:
  install:
    - command: node
      args: ["${HELM_PLUGIN_DIR}/bin/install-plugin.cjs"]
  update:
    - command: node
      args: ["${HELM_PLUGIN_DIR}/bin/install-plugin.cjs", --rebuild]
