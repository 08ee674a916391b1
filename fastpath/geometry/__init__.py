"""The machinery behind the distance and neighbour kernels, from the bottom up.

processor, lanes, grid, power   vector code for LLVM
formulas                        each metric's arithmetic, written once
totals, pair, careful           one pair
rows, tile                      many pairs at once, in registers
abreast, row_by_row             a column of distances
expanded, blocks, all_pairs     a matrix of distances
heaps, rounded, sieve, search   neighbours, by ruling points out
glance, copies                  the same for a few queries, and among repeated points
shortlist                       neighbours among few points
selection                       many neighbours for each query
tree                            neighbours in a few dimensions
"""
