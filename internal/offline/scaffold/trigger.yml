# Starts the project's own pipeline. It is idle until the variable KEELSON_STACKS lists stacks.
keelson {{.Folder}}:
  rules:
    - if: $KEELSON_STACKS == null || $KEELSON_STACKS == ""
      when: never
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_PROJECT_ID
      changes: ["{{.Folder}}/**/*"]
    - if: $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH # keelson:ci.branch
      when: never
    - if: $CI_PIPELINE_SOURCE == "push"
      changes: ["{{.Folder}}/**/*"]
    - if: $CI_PIPELINE_SOURCE == "web" || $CI_PIPELINE_SOURCE == "schedule"
  inherit:
    default: false
    variables: false
  variables:
    KEELSON_SOURCE: $CI_PIPELINE_SOURCE # the child's own is always parent_pipeline
  trigger:
    strategy: depend
    include:
      - local: /{{.Folder}}/.gitlab-ci.yml
        inputs:
          stack: $[[ inputs.stack ]]
          remove-addon: $[[ inputs.remove-addon ]]
          allow-delete: $[[ inputs.allow-delete ]]
          through-ring: $[[ inputs.through-ring ]]
          skip-upgrade-check: $[[ inputs.skip-upgrade-check ]]
