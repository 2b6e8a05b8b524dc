title: "spacy_nedard: link names in text to Wikidata"
description: >-
  Builds an index, scores it on articles that it never saw, and packages it. As it stands it runs
  offline on the starter's data, which makes its figures a smoke test. The vars point it at other
  dumps: see docs/project.md.

vars:
  # Paths and options, separated by spaces. There is no shell: write out each part of a dump, and
  # put a path with spaces in single quotes. On the command line, begin options with a space:
  # python -m spacy project run evaluate . --vars.score_options " --thesis"
  wikipedia: "build/starter/starter-wikipedia.xml.bz2"
  build_options: >-
    --wikidata build/starter/starter-wikidata.json --entities build/starter/starter-entities.tsv
    --partial --hold-out 3 --set index.qids_only=true
  # The dump to take evaluation articles from. Those that the index was built from are passed over.
  held_out: "${vars.wikipedia}"
  sets_options: ""
  score_options: ""
  package_options: ""

  index: "build/index"
  output: "build"
  build_config: "configs/build.cfg"
  pipeline_config: "configs/pipeline.cfg"
  wiki: "simplewiki"
  name: "demo"
  version: "0.1.0"
  corrections: "assets/corrections.jsonl"

directories: ["assets", "configs"]

# Small samples that come with the project. Dumps are fetched by the download workflow, which
# resumes and checks them, as `spacy project assets` does not.
assets:
  - dest: "assets/wikipedia.xml"
    description: "A tiny wiki, for `nedard build --wikipedia`"
  - dest: "assets/page_props.sql"
    description: "Its QIDs and short descriptions, for `--page-props`"
  - dest: "assets/page.sql"
    description: "Its page table, for `--page`"
  - dest: "assets/wikidata.json"
    description: "Its items in the layout of Wikidata's dump, for `--wikidata`"
  - dest: "assets/contexts.tsv"
    description: "Entity contexts in QLever's layout, for `--contexts`"
  - dest: "assets/candidates.tsv"
    description: "A candidate table in the thesis's layout, for `--candidates`"
  - dest: "assets/entities.csv"
    description: "A table of own entities, for `--entities`"
  - dest: "assets/texts.jsonl"
    description: "Texts, for `nedard link`"
  - dest: "assets/corrections.jsonl"
    description: "Model-labelled links, for `nedard adapt` and `nedard evaluate`"

workflows:
  evaluate: [starter, build, assemble, sets, score]
  package: [starter, build, sets, score, wheels]
  adapt: [starter, build, learn]
  download: [fetch, build-fetched]

# No command lists deps or outputs. spaCy would read each dump whole to checksum it, and
# `nedard build` skips its own finished stages.
commands:
  - name: starter
    help: "Write the starter's inputs as files"
    script:
      - "python -m spacy_nedard starter --output build/starter"

  - name: build
    help: "Build the index"
    script:
      - >-
        python -m spacy_nedard build --wikipedia ${vars.wikipedia} ${vars.build_options}
        --config "${vars.build_config}" --output "${vars.index}"

  - name: assemble
    help: "Save a spaCy pipeline that carries the index"
    script:
      - >-
        python -m spacy assemble "${vars.pipeline_config}" "${vars.output}/pipeline"
        --paths.index "${vars.index}"

  - name: sets
    help: "Make evaluation sets from articles that the index never saw"
    script:
      - >-
        python -m spacy_nedard sets --index "${vars.index}" --wikipedia ${vars.held_out}
        --output "${vars.output}/sets" ${vars.sets_options}

  - name: score
    help: "Print accuracy beside the prior's, and keep it with the index"
    script:
      - >-
        python -m spacy_nedard evaluate --index "${vars.index}" "${vars.output}/sets" --save
        --json "${vars.output}/scores.json" --report "${vars.output}/report.html"
        ${vars.score_options}

  - name: wheels
    help: "Write the wheels of the plugin and of a model into dist/"
    script:
      - >-
        python -m spacy_nedard package --index "${vars.index}" --name "${vars.name}"
        --version "${vars.version}" --output dist ${vars.package_options}

  - name: learn
    help: "Make a copy of the index that has learnt from corrected links"
    script:
      - >-
        python -m spacy_nedard adapt --index "${vars.index}" "${vars.corrections}"
        --output "${vars.output}/adapted"

  - name: fetch
    help: "Download a wiki's newest dump into assets/downloads/"
    script:
      - 'python -m spacy_nedard download "${vars.wiki}" --output "assets/downloads/${vars.wiki}"'

  - name: build-fetched
    help: "Build the downloaded wiki into the data folder, under its name"
    script:
      - >-
        python -m spacy_nedard build --downloaded "assets/downloads/${vars.wiki}"
        --config "${vars.build_config}"
