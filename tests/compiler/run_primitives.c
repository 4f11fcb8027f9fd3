/* Reads cases from stdin, runs a primitive on each, and writes them back with the outcome.
 * test_primitives.py writes calls.h, which has a function for each primitive. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "opsmith/vector.h"

typedef struct test_case {
    int64_t primitive;
    int64_t at_end; /* whether the unreadable page follows the memory, or comes before it */
    int64_t offset; /* of the address from the memory's start, in bytes */
    int64_t has_fma;
    uint8_t args[4][64], result[64], memory[256];
} test_case;

#include "calls.h"

static test_case current;

static void report_fault(int number) {
    fprintf(stderr, "%s raised signal %d\n", calls[current.primitive].name, number);
    _exit(1);
}

int main(void) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_READ | PROT_WRITE)) return 2;
    signal(SIGSEGV, report_fault);
    while (fread(&current, sizeof current, 1, stdin)) {
        char *memory = current.at_end ? pages + 2 * page - sizeof current.memory : pages + page;
        memcpy(memory, current.memory, sizeof current.memory);
        calls[current.primitive].run(&current, memory + current.offset);
        memcpy(current.memory, memory, sizeof current.memory);
        current.has_fma = OPSMITH_HAS_FMA;
        fwrite(&current, sizeof current, 1, stdout);
    }
    return 0;
}
