"""From a scan and its labels on disk to a checked crop on a common grid."""
