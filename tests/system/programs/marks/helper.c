/* A second file for functions.c, which a select file can leave out. */
int helper(int number)
{
    return number + 1;
}
