"""A whole benchmark: tumours x depths x SNV callers x copy number x methods, as steps that pass files."""
