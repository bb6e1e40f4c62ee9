"""Files that hold a document in each row. They are streamed, so memory does not grow with the rows."""
