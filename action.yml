name: rewrite-bench
description: Builds the base and the head of your *-opt program, and compares their IR, cost and results.

inputs:
  build:
    description: Bash commands that build the program. They run once in a checkout of the base, and once in the head.
    required: true
  opt:
    description: The program that those commands make, relative to where they run.
    required: true
  files:
    description: MLIR files, folders or globs to compare on, one to a line. Give this with `pipeline`, or else `suite`.
    default: ""
  pipeline:
    description: The passes that both programs run on `files`.
    default: ""
  suite:
    description: A folder of lit tests, whose RUN lines give the pipelines.
    default: ""
  arguments:
    description: Gates, such as --max-slowdown or --max-instruction-growth, and other options of rewrite-bench. Quotes group words, and nothing is expanded.
    default: ""
  base:
    description: The commit to compare with. In a pull request's checkout, the first parent is the target branch.
    default: HEAD^1
  working-directory:
    description: The folder of your checkout in which to build, and from which the paths are counted.
    default: .
  artifact:
    description: The name of the artifact that gets the reports and the reproducers.
    default: rewrite-bench
  program:
    description: A rewrite-bench to use. Without one, the action builds its own and caches it.
    default: ""

outputs:
  exit-code:
    description: The exit code of rewrite-bench, or 2 if it could not be run.
    value: ${{ steps.gate.outputs.exit-code }}
  results:
    description: The folder that is uploaded.
    value: ${{ steps.gate.outputs.results }}

runs:
  using: composite
  steps:
    - name: Name the cache of rewrite-bench
      id: tool
      if: inputs.program == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/action/prepare"'

    - name: Restore rewrite-bench
      id: restore
      if: inputs.program == ''
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.tool.outputs.key }}
        path: ${{ steps.tool.outputs.build }}

    # After a restore, this only installs the libraries that the program needs.
    - name: Build rewrite-bench
      if: inputs.program == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/dev" run --version'

    # actions/cache would save nothing in a job whose gate fails.
    - name: Save rewrite-bench
      if: inputs.program == '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.tool.outputs.key }}
        path: ${{ steps.tool.outputs.build }}

    - name: Build both commits and compare them
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_FILES: ${{ inputs.files }}
        INPUT_OPT: ${{ inputs.opt }}
        INPUT_PIPELINE: ${{ inputs.pipeline }}
        INPUT_PROGRAM: ${{ inputs.program }}
        INPUT_SUITE: ${{ inputs.suite }}
      run: 'exec "$GITHUB_ACTION_PATH/tools/action/gate"'

    - name: Upload the reports and the reproducers
      if: ${{ always() && steps.gate.outputs.results != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.results }}
        overwrite: true
