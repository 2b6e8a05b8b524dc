"""`python -m spacy_nedard` is the `nedard` command."""

from .cli.app import main

if __name__ == "__main__":
    main()
