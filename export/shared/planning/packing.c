#include "export/shared/planning/packing.h"

#include "base/integers.h"

#include <glib.h>

static int compare_sizes(const void *first, const void *second, void *unused G_GNUC_UNUSED) {
    return compare_integers(((const Lodger *)second)->size, ((const Lodger *)first)->size);
}

// The largest goes first, and each takes the lowest address that is free for all of its time.
int64_t pack_lodgers(Lodger *lodgers, int count) {
    if (count == 0)
        return 0;
    g_qsort_with_data(lodgers, count, sizeof *lodgers, compare_sizes, NULL); // stable
    g_autoptr(GPtrArray) by_address = g_ptr_array_new();
    int64_t room = 0;
    for (int i = 0; i < count; i++) {
        Lodger *lodger = &lodgers[i];
        int64_t address = 0;
        guint place = 0;
        for (; place < by_address->len; place++) {
            const Lodger *other = g_ptr_array_index(by_address, place);
            if (*other->address >= address + lodger->size)
                break;
            if (other->first <= lodger->last && lodger->first <= other->last)
                address = MAX(address, *other->address + other->size);
        }
        while (place > 0 &&
               *((Lodger *)g_ptr_array_index(by_address, place - 1))->address > address)
            place--;
        *lodger->address = address;
        g_ptr_array_insert(by_address, (int)place, lodger);
        room = MAX(room, address + lodger->size);
    }
    return room;
}
