"""Reports and exports, with contacts masked and untrusted text escaped."""
