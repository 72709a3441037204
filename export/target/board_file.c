#include "export/target/board_file.h"

#include "export/target/description.h"

#include <math.h>

enum { MOST_PORTS = 3 }; // the engine has no use for more
// A program's addresses have 32 bits, and so has size_t on the smaller processors.
static const double most_dram_bytes = 2147483648.0;

#define START_FROM "`onnx2hw devices --board NAME --json` prints one to start from"

static bool check_number(double value, double low, double high, const char *key, const char *where,
                         GError **error) {
    return (value >= low && value <= high) ||
           fail(error, "%s: \"%s\" must lie between %.10g and %.10g", where, key, low, high);
}

static bool check_count(double value, double low, double high, const char *key, const char *where,
                        GError **error) {
    return check_number(value, low, high, key, where, error) &&
           (value == floor(value) || fail(error, "%s: \"%s\" must be a whole number", where, key));
}

static bool check_clock(double mhz, const char *key, const char *where, GError **error) {
    return check_number(mhz, 0.001, 10000, key, where, error);
}

static bool read_dram(json_t *json, const char *path, Board *board, GError **error) {
    static const DescriptionKey keys[] = {
        {"ports", KEY_NUMBER},     {"port_bits", KEY_NUMBER},       {"address_bits", KEY_NUMBER},
        {"bytes", KEY_NUMBER},     {"bytes_per_cycle", KEY_NUMBER}, {"latency_cycles", KEY_NUMBER},
        {"up_to_mhz", KEY_NUMBER}, {"is_axi3", KEY_FLAG},           {0}};
    g_autofree char *where = g_strconcat(path, ", in \"dram\"", NULL);
    if (!description_check_types(json, keys, where, error))
        return false;
    const Family *family = board->device.family;
    if (!family->lut_ram_shapes)
        return fail(
            error,
            "%s: the shared engine needs LUT RAM, which the %s family lacks; remove \"dram\"", path,
            family->name);
    double ports, port_bits, address_bits, bytes, rate, latency;
    int is_axi3 = false;
    board->dram_mhz = board->clock_mhz;
    json_error_t fault;
    if (json_unpack_ex(json, &fault, JSON_STRICT, "{s:F, s:F, s:F, s:F, s:F, s:F, s?F, s?b}",
                       "ports", &ports, "port_bits", &port_bits, "address_bits", &address_bits,
                       "bytes", &bytes, "bytes_per_cycle", &rate, "latency_cycles", &latency,
                       "up_to_mhz", &board->dram_mhz, "is_axi3", &is_axi3))
        return fail(error, "%s: %s. " START_FROM, where, fault.text);
    if (port_bits != 32 && port_bits != 64 && port_bits != 128)
        return fail(error, "%s: \"port_bits\" must be 32, 64 or 128", where);
    if (!check_count(ports, 1, MOST_PORTS, "ports", where, error) ||
        !check_count(address_bits, 32, 64, "address_bits", where, error) ||
        !check_count(bytes, DRAM_PAGE_BYTES, most_dram_bytes, "bytes", where, error) ||
        !check_number(rate, 0.1, 1000, "bytes_per_cycle", where, error) ||
        !check_count(latency, 1, 1000, "latency_cycles", where, error) ||
        !check_clock(board->dram_mhz, "up_to_mhz", where, error))
        return false;
    board->dram = (Dram){.ports = (int)ports,
                         .beat_bytes = (int)port_bits / 8,
                         .address_bits = (int)address_bits,
                         .is_axi3 = is_axi3,
                         .bytes_per_cycle = rate,
                         .latency = (int)latency,
                         .bytes = (int64_t)bytes};
    return true;
}

static bool read_reserved(json_t *json, const char *path, Board *board, GError **error) {
    g_autofree char *where = g_strconcat(path, ", in \"reserved\"", NULL);
    if (!resources_check_types(json, where, error))
        return false;
    Resources *taken = &board->reserved;
    const Resources *has = &board->device.capacity;
    json_error_t fault;
    if (json_unpack_ex(json, &fault, JSON_STRICT, "{s?F, s?F, s?F, s?F, s?F}", "dsps", &taken->dsps,
                       "luts", &taken->luts, "ffs", &taken->ffs, "ram_blocks", &taken->ram_blocks,
                       "large_ram_blocks", &taken->large_ram_blocks))
        return fail(error, "%s: %s. " START_FROM, where, fault.text);
    return check_count(taken->dsps, 0, has->dsps, "dsps", where, error) &&
           check_count(taken->luts, 0, has->luts, "luts", where, error) &&
           check_count(taken->ffs, 0, has->ffs, "ffs", where, error) &&
           check_number(taken->ram_blocks, 0, has->ram_blocks, "ram_blocks", where, error) &&
           check_count(taken->large_ram_blocks, 0, has->large_ram_blocks, "large_ram_blocks", where,
                       error);
}

static bool read_device(json_t *json, const char *path, Device *device, GError **error) {
    if (json_is_object(json)) {
        g_autofree char *where = g_strconcat(path, ", in \"device\"", NULL);
        return device_from_json(json, where, device, error);
    }
    const Device *known = json_is_string(json) ? device_built_in(json_string_value(json)) : NULL;
    if (!known)
        return fail(error,
                    "%s: \"device\" must be the name of a part from `onnx2hw devices`, or an "
                    "object with the keys of a device file",
                    path);
    *device = *known;
    return true;
}

static bool board_from_json(json_t *json, const char *path, Board *board, GError **error) {
    static const DescriptionKey keys[] = {{"name", KEY_TEXT},
                                          {"clock_mhz", KEY_NUMBER},
                                          {"reserved", KEY_OBJECT},
                                          {"dram", KEY_OBJECT},
                                          {0}};
    if (!description_check_types(json, keys, path, error))
        return false;
    json_t *device, *clock = NULL, *reserved = NULL, *dram = NULL;
    json_error_t fault;
    if (json_unpack_ex(json, &fault, JSON_STRICT, "{s:s, s:o, s?o, s?o, s?o}", "name", &board->name,
                       "device", &device, "clock_mhz", &clock, "reserved", &reserved, "dram",
                       &dram))
        return fail(error, "%s is not a board file: %s. " START_FROM, path, fault.text);
    if (!description_is_plain(board->name))
        return fail(error, "%s: \"name\" may hold only letters, digits, '_', '.' and '-'", path);
    board->name = g_intern_string(board->name);
    if (!read_device(device, path, &board->device, error))
        return false;
    board->clock_mhz = clock ? json_number_value(clock) : board->device.family->clock_mhz;
    return check_clock(board->clock_mhz, "clock_mhz", path, error) &&
           (!reserved || read_reserved(reserved, path, board, error)) &&
           (!dram || read_dram(dram, path, board, error));
}

static const Board *read_board(const char *path, GError **error) {
    json_auto_t *json = description_read(path, "board", error);
    Board board = {0};
    if (!json || !board_from_json(json, path, &board, error))
        return NULL;
    return description_keep(&board, sizeof board);
}

const Board *board_find(const char *name, GError **error) {
    int count;
    const Board *table = board_table(&count);
    for (int i = 0; i < count; i++)
        if (g_ascii_strcasecmp(table[i].name, name) == 0)
            return &table[i];
    if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return read_board(name, error);
    if (device_built_in(name)) {
        (void)fail_usage(error,
                         "'%s' is a bare part; give it to --device, or choose a board from "
                         "`onnx2hw devices`",
                         name);
        return NULL;
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", table[i].name);
    (void)fail_usage(error, "'%s' is neither a known board nor a board file; the known ones are %s",
                     name, names->str);
    return NULL;
}

json_t *board_to_json(const Board *board) {
    json_t *json = json_pack("{s:s, s:o, s:f, s:o}", "name", board->name, "device",
                             device_to_json(&board->device), "clock_mhz", board->clock_mhz,
                             "reserved", resources_put(json_object(), board->reserved));
    const Dram *dram = &board->dram;
    if (dram->ports)
        json_object_set_new(json, "dram",
                            json_pack("{s:i, s:i, s:i, s:b, s:I, s:f, s:i, s:f}", "ports",
                                      dram->ports, "port_bits", 8 * dram->beat_bytes,
                                      "address_bits", dram->address_bits, "is_axi3", dram->is_axi3,
                                      "bytes", (json_int_t)dram->bytes, "bytes_per_cycle",
                                      dram->bytes_per_cycle, "latency_cycles", dram->latency,
                                      "up_to_mhz", board->dram_mhz));
    return json;
}
