"""Plain methods that need nothing else installed, against which others can be measured."""
