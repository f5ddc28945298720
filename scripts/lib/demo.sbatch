#!/bin/bash -e
#SBATCH --nodes=2 --ntasks=4 --output=demo.out
module load taut
srun --tau=default,formats=perfetto+paje ./imbalanced
