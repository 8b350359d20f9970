"""From a donor and a tumour to reads and their realised truth."""
