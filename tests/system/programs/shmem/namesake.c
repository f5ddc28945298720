const char *shmem_free(int skipped, const char *text)
{
    return text + skipped;
}
