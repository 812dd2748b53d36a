"""The English of APIs: words, verbs, sentences and routes."""
