"""A whole study: its checked inputs, the jobs that the workflow runs, and the results that they write."""
