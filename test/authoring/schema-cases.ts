/** Arguments of --set-json for the chart beside this file. Only a strict schema refuses what is `unknown`. */
export const SCHEMA_CASES = [
  ['replicas=3', 'accepted'],
  ['replicas="3"', 'accepted'],
  ['nodePort=30080', 'accepted'],
  ['labels.anything="x"', 'accepted'],
  ['image.debugLevel=2', 'accepted'],
  ['securityContext.runAsNonRoot=true', 'accepted'],
  ['global.zone="a"', 'accepted'],
  ['replicass=3', 'unknown'],
  ['image.tga="x"', 'unknown'],
  ['securityContext.runAsUsr=1', 'unknown'],
  ['image.tag=1.6', 'refused'],
  ['nodePort="x"', 'refused'],
  ['debug="false"', 'refused'],
  ['ports={}', 'refused'],
];
