/** Everything in which the supported Helm releases differ. Code asks for a behaviour, never for a version. */
export interface HelmProfile {
  readonly version: string;

  // Functions
  /** `mustToYaml` and `mustToToml` exist. */
  readonly hasMustEncoders: boolean;

  // YAML and TOML
  /** A values file is cut at `---` lines and every document is read, not only the first. */
  readonly readsEveryValuesDocument: boolean;
  /** `fromToml` reads TOML 1.1, and `toToml` writes large and small floats with an exponent. */
  readonly hasToml11: boolean;

  // Values and charts
}

export const HELM_PROFILES = {
  '3': {
    version: '3.19.0',

    // Functions
    hasMustEncoders: false,

    // YAML and TOML
    readsEveryValuesDocument: false,
    hasToml11: false,

    // Values and charts
  },
  '4': {
    version: '4.2.0',

    // Functions
    hasMustEncoders: true,

    // YAML and TOML
    readsEveryValuesDocument: true,
    hasToml11: true,

    // Values and charts
  },
} as const satisfies Record<string, HelmProfile>;

export const DEFAULT_PROFILE: HelmProfile = HELM_PROFILES['4'];
