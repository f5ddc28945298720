/* Prints the blocks of node files, unpacked and unpadded, as a seed for fuzz_record.c. */
#include <stdio.h>
#include <unistd.h>

#include "tools/read/blocks.h"

int main(int argc, char **argv)
{
    g_autoptr(GByteArray) payload = g_byte_array_new();
    struct taut_block block;

    for (int i = 1; i < argc; i++) {
        struct block_scan scan = {.fd = blocks_open_file(argv[i], NULL)};

        if (scan.fd < 0)
            return 1;
        while (block_scan_next(&scan)) {
            if (!block_load(scan.fd, scan.offset, &block, payload))
                return 1;
            /* The regions' names are most of a small record, and would take most mutations. */
            if (block.type == TAUT_BLOCK_REGIONS)
                block.length = MIN(block.length, 400);
            fwrite(&block, sizeof block, 1, stdout);
            fwrite(payload->data, 1, block.length, stdout);
        }
        close(scan.fd);
    }
    return fflush(stdout) != 0;
}
