"""Link whole files: read them, share the work out, and write the results in order."""
