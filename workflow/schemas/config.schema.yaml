# Written by `make schema` from src/brainkin/config/settings.py.
$schema: https://json-schema.org/draft/2020-12/schema
$defs:
  AllExcept:
    additionalProperties: false
    properties:
      all_except:
        items:
          type: string
        title: All Except
        type: array
    required:
    - all_except
    title: AllExcept
    type: object
  Biomarkers:
    additionalProperties: false
    properties:
      features:
        oneOf:
        - $ref: '#/$defs/AllExcept'
        - items:
            type: string
          type: array
        title: Features
      categorical:
        default: []
        items:
          type: string
        title: Categorical
        type: array
      subsets:
        additionalProperties:
          items:
            type: string
          type: array
        default: {}
        title: Subsets
        type: object
      methods:
        default:
        - auto
        - smote_knn
        - logistic
        items:
          type: string
        minItems: 1
        title: Methods
        type: array
      sampling:
        default: smote
        enum:
        - smote
        - borderline_smote
        - undersample
        - none
        title: Sampling
        type: string
      weighted_votes:
        default: false
        title: Weighted Votes
        type: boolean
      folds:
        default: 5
        maximum: 10000
        minimum: 2
        title: Folds
        type: integer
      repeats:
        default: 2
        maximum: 10000
        minimum: 1
        title: Repeats
        type: integer
    required:
    - features
    title: Biomarkers
    type: object
  Clinical:
    additionalProperties: false
    description: The yes-or-no question, and the threshold at which it is answered.
    properties:
      positive:
        default: []
        items:
          type: string
        title: Positive
        type: array
      sensitivity:
        anyOf:
        - exclusiveMaximum: 1
          exclusiveMinimum: 0
          type: number
        - type: 'null'
        default: null
        title: Sensitivity
      specificity:
        anyOf:
        - exclusiveMaximum: 1
          exclusiveMinimum: 0
          type: number
        - type: 'null'
        default: null
        title: Specificity
      prevalence:
        anyOf:
        - exclusiveMaximum: 1
          exclusiveMinimum: 0
          type: number
        - type: 'null'
        default: null
        title: Prevalence
    title: Clinical
    type: object
  Columns:
    additionalProperties: false
    properties:
      id:
        default: participant_id
        title: Id
        type: string
      class:
        default: diagnosis
        title: Class
        type: string
      person:
        default: person
        title: Person
        type: string
      age:
        default: age
        title: Age
        type: string
      sex:
        default: sex
        title: Sex
        type: string
      site:
        default: site
        title: Site
        type: string
    title: Columns
    type: object
  Confirmed:
    additionalProperties: false
    description: Findings that a user has looked at, and found to be no fault.
    properties:
      different_people:
        default: []
        oneOf:
        - items:
            items:
              type: string
            type: array
          type: array
        - const: all
          type: string
        title: Different People
      values:
        default: []
        items:
          type: string
        title: Values
        type: array
      rows:
        default: []
        items:
          type: string
        title: Rows
        type: array
      scans:
        default: []
        items:
          type: string
        title: Scans
        type: array
    title: Confirmed
    type: object
  Draw:
    additionalProperties: false
    properties:
      per_class:
        maximum: 10000
        minimum: 1
        title: Per Class
        type: integer
      balance:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        title: Balance
    required:
    - per_class
    title: Draw
    type: object
  Join:
    additionalProperties: false
    properties:
      file:
        format: path
        title: File
        type: string
      keys:
        additionalProperties:
          type: string
        default: {}
        title: Keys
        type: object
      columns:
        anyOf:
        - items:
            type: string
          type: array
        - type: 'null'
        default: null
        title: Columns
      select:
        additionalProperties:
          oneOf:
          - $ref: '#/$defs/Range'
          - items:
              type: string
            type: array
        default: {}
        title: Select
        type: object
      long:
        anyOf:
        - $ref: '#/$defs/Long'
        - type: 'null'
        default: null
    required:
    - file
    title: Join
    type: object
  Long:
    additionalProperties: false
    description: The columns of a table that has one row for each sample and assay.
    properties:
      names:
        title: Names
        type: string
      values:
        title: Values
        type: string
    required:
    - names
    - values
    title: Long
    type: object
  Mri:
    additionalProperties: false
    properties:
      label_scheme:
        default: freesurfer
        oneOf:
        - maxProperties: 64
          minProperties: 1
          patternProperties:
            ^[\w -]+$:
              items:
                type: integer
              minItems: 1
              type: array
          type: object
        - enum:
          - freesurfer
          - first
          - lpba40
          - neurite
          - neuromorphometrics
          - none
          type: string
        title: Label Scheme
      structures:
        default: []
        items:
          type: string
        title: Structures
        type: array
      segment:
        anyOf:
        - $ref: '#/$defs/Segment'
        - type: 'null'
        default: null
      align:
        default: affine
        enum:
        - affine
        - rigid
        - centre
        - none
        title: Align
        type: string
      aligner:
        default: native
        enum:
        - native
        - ants
        title: Aligner
        type: string
      correct_shading:
        anyOf:
        - type: boolean
        - const: heads
          type: string
        default: true
        title: Correct Shading
      voxel_size:
        default: 1.0
        maximum: 4
        minimum: 0.5
        title: Voxel Size
        type: number
      margin:
        default: 8.0
        maximum: 60
        minimum: 2
        title: Margin
        type: number
      check_label_fit:
        default: true
        title: Check Label Fit
        type: boolean
      t1w:
        default: '{t1w}'
        title: T1W
        type: string
      labels:
        default: '{labels}'
        title: Labels
        type: string
      mask:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        title: Mask
      store:
        anyOf:
        - format: path
          type: string
        - type: 'null'
        default: null
        title: Store
      registration:
        $ref: '#/$defs/Registration'
        default:
          engine: native
          route: direct
          template: null
          pairs_per_job: auto
      methods:
        default:
        - auto
        - sso
        - sso_published
        - knn
        - diffusion_maps
        - itml
        - volumes
        items:
          type: string
        title: Methods
        type: array
      draw:
        anyOf:
        - $ref: '#/$defs/Draw'
        - type: 'null'
        default: null
      subsets:
        additionalProperties:
          items:
            type: string
          type: array
        default: {}
        title: Subsets
        type: object
      k:
        default: 10
        maximum: 10000
        minimum: 1
        title: K
        type: integer
      folds:
        default: 10
        maximum: 10000
        minimum: 2
        title: Folds
        type: integer
      repeats:
        default: 1
        maximum: 10000
        minimum: 1
        title: Repeats
        type: integer
    title: Mri
    type: object
  Range:
    additionalProperties: false
    properties:
      min:
        anyOf:
        - type: number
        - type: 'null'
        default: null
        title: Min
      max:
        anyOf:
        - type: number
        - type: 'null'
        default: null
        title: Max
    title: Range
    type: object
  Registration:
    additionalProperties: false
    properties:
      engine:
        default: native
        enum:
        - native
        - ants
        title: Engine
        type: string
      route:
        default: direct
        enum:
        - direct
        - template
        title: Route
        type: string
      template:
        anyOf:
        - format: path
          type: string
        - type: 'null'
        default: null
        title: Template
      pairs_per_job:
        anyOf:
        - minimum: 1
          type: integer
        - const: auto
          type: string
        default: auto
        title: Pairs Per Job
    title: Registration
    type: object
  Segment:
    additionalProperties: false
    properties:
      atlases:
        anyOf:
        - format: path
          type: string
        - type: 'null'
        default: null
        title: Atlases
      command:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        title: Command
    title: Segment
    type: object
  Simulate:
    additionalProperties: false
    properties:
      scans_per_class:
        default: 12
        maximum: 10000
        minimum: 0
        title: Scans Per Class
        type: integer
      rows_per_class:
        default:
        - 1
        - 1
        - 1
        maxItems: 3
        minItems: 3
        prefixItems:
        - maximum: 10000
          minimum: 1
          type: integer
        - maximum: 10000
          minimum: 1
          type: integer
        - maximum: 10000
          minimum: 1
          type: integer
        title: Rows Per Class
        type: array
      voxel_size:
        default: 2.0
        maximum: 3
        minimum: 1
        title: Voxel Size
        type: number
      sources:
        anyOf:
        - format: path
          type: string
        - type: 'null'
        default: null
        title: Sources
      effect:
        default: atrophy
        enum:
        - atrophy
        - shape
        title: Effect
        type: string
      strength:
        default: 1.0
        maximum: 1.5
        minimum: 0
        title: Strength
        type: number
    title: Simulate
    type: object
additionalProperties: false
properties:
  title:
    default: ''
    title: Title
    type: string
  participants:
    anyOf:
    - oneOf:
      - items:
          additionalProperties:
            anyOf:
            - type: string
            - type: 'null'
          type: object
        minItems: 1
        type: array
      - format: path
        type: string
    - type: 'null'
    default: null
    title: Participants
  simulate:
    anyOf:
    - $ref: '#/$defs/Simulate'
    - type: 'null'
    default: null
  join:
    default: []
    items:
      $ref: '#/$defs/Join'
    title: Join
    type: array
  ignore:
    default: []
    items:
      type: string
    title: Ignore
    type: array
  long:
    anyOf:
    - $ref: '#/$defs/Long'
    - type: 'null'
    default: null
  fill_down:
    default: []
    items:
      type: string
    title: Fill Down
    type: array
  rename:
    additionalProperties:
      type: string
    default: {}
    title: Rename
    type: object
  recode:
    additionalProperties:
      additionalProperties:
        oneOf:
        - $ref: '#/$defs/Range'
        - items:
            type: string
          type: array
      type: object
    default: {}
    title: Recode
    type: object
  scale:
    additionalProperties:
      type: number
    default: {}
    title: Scale
    type: object
  columns:
    $ref: '#/$defs/Columns'
    default:
      id: participant_id
      class: diagnosis
      person: person
      age: age
      sex: sex
      site: site
  missing:
    additionalProperties:
      items:
        type: string
      type: array
    default: {}
    title: Missing
    type: object
  below_limit:
    additionalProperties:
      items:
        type: string
      type: array
    default: {}
    title: Below Limit
    type: object
  select:
    additionalProperties:
      oneOf:
      - $ref: '#/$defs/Range'
      - items:
          type: string
        type: array
    default: {}
    title: Select
    type: object
  exclude:
    additionalProperties:
      type: string
    default: {}
    title: Exclude
    type: object
  confirmed:
    $ref: '#/$defs/Confirmed'
    default:
      different_people: []
      values: []
      rows: []
      scans: []
  outcome:
    additionalProperties: true
    default: {}
    title: Outcome
    type: object
  classes:
    anyOf:
    - additionalProperties:
        oneOf:
        - $ref: '#/$defs/Range'
        - items:
            type: string
          type: array
      type: object
    - type: 'null'
    default: null
    title: Classes
  covariates:
    default: []
    items:
      type: string
    title: Covariates
    type: array
  clinical:
    $ref: '#/$defs/Clinical'
    default:
      positive: []
      sensitivity: null
      specificity: null
      prevalence: null
  seed:
    default: 0
    exclusiveMaximum: 2147483648
    minimum: 0
    title: Seed
    type: integer
  mri:
    anyOf:
    - $ref: '#/$defs/Mri'
    - type: 'null'
    default: null
  biomarkers:
    anyOf:
    - $ref: '#/$defs/Biomarkers'
    - type: 'null'
    default: null
  permutations:
    default: 0
    oneOf:
    - additionalProperties:
        maximum: 100000
        minimum: 0
        type: integer
      type: object
    - maximum: 100000
      minimum: 0
      type: integer
    title: Permutations
  folds_per_job:
    anyOf:
    - minimum: 1
      type: integer
    - const: auto
      type: string
    default: auto
    title: Folds Per Job
  folder:
    default: .
    description: Where relative paths start
    format: path
    title: Folder
    type: string
  output:
    default: results
    description: The results folder, from the working directory
    title: Output
    type: string
title: Settings
type: object
