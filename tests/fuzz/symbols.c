/* Gives libFuzzer's bytes to the symbol table, and looks up the address on each line. */
#include "model/symbols.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(Symbols) symbols = symbols_new();
    const size_t count = symbols_parse(symbols, text, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *name = symbols_find(symbols, g_ascii_strtoull(*line, NULL, 16) + 1);
        g_assert(!name || (count > 0 && strstr(text, name)));
    }
    g_assert(!symbols_find(symbols, 0));
    return 0;
}
