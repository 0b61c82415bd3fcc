# -- How many pods.
# More than one needs a shared disk.
# @section -- Scale
replicas: 1

image:
  # -- The tag.
  # @default -- the chart's appVersion
  tag: ""
  pull: yes

# -- (int) A fixed port.
# @section -- Scale
nodePort:

# -- Printed whole.
labels:
  example.com/tier: web
  # -- Who is paged.
  team: "<ops>"

# ratio -- A comment that names its key.
ratio: 0.50

# @ignored
internal: true

securityContext:
  runAsUser: 1000

ports:
  # -- The first.
  - name: http
  - 81
  # Not a description.

debug: false
