import { chartYaml } from '../support/releases.ts';

export const DEPLOYMENT = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  {{- with .Values.extra }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels:
        app: {{ .Values.label }}
    spec:
      containers:
        - name: web
          image: web:{{ .Values.tag }}
          env: {{ toJson .Values.env }}
`;

export const WEB = {
  'web/Chart.yaml': chartYaml('web'),
  'web/values.yaml': 'replicas: 1\nlabel: web\ntag: a\nextra: {}\nenv: []\ndb: {password: "", phrase: ""}\n',
  'web/templates/deployment.yaml': DEPLOYMENT,
  'web/templates/secret.yaml': `apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
data:
  password: {{ .Values.db.password | b64enc | quote }}
  phrase: {{ .Values.db.phrase | b64enc | quote }}
`,
  'prod.yaml': 'replicas: 2\n',
};

export const WIDGET_CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [size, mode]
              properties:
                size: {type: integer, minimum: 1}
                mode: {type: string, enum: [fast, slow], default: slow}
                code: {type: string, pattern: '^[a-z]+$'}
                port: {x-kubernetes-int-or-string: true}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true}
`;

export const widget = (spec: string) =>
  `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nspec: ${spec}\n`;

/** The `spec` of a Widget, and what is wrong with it. The real API server is held to the same list. */
export const WIDGETS: [spec: string, fault: string | undefined][] = [
  ['{size: 1, port: http, code: null, free: {any: [1]}}', undefined],
  ['{size: 0}', 'spec.size must be at least 1'],
  ['{mode: fast}', 'spec.size is required'],
  ['{size: 1, mode: quick}', 'spec.mode must be one of "fast", "slow"'],
  ['{size: 1, code: A}', 'spec.code must match ^[a-z]+$'],
  ['{size: 1, port: true}', 'spec.port must be an integer or a string, not a boolean'],
  ['{size: 1, sise: 1}', 'spec.sise is an unknown field'],
];
