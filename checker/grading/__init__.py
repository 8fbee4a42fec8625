"""`grade`: checks a folder of submissions side by side, and marks each."""
