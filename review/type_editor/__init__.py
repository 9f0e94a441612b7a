"""The pages on which an administrator makes a document type. See docs/operators/type-editor.md."""
