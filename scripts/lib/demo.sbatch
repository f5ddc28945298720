#!/bin/bash -e
#SBATCH --nodes=2 --ntasks-per-node=2 --output=demo.out
module load taut
srun --tau=default,formats=perfetto+paje ./imbalanced
