"""Link names in text to Wikidata, as a spaCy component or on its own."""
