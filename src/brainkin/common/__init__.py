"""What every package uses: files and their names, progress, cores, label schemes and wording."""
