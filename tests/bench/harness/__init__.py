"""What every section needs: processes, programs, jobs and tables."""
