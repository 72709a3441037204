#include "export/target/device.h"

#include "export/target/description.h"

#include <math.h>

static const RamShape xilinx_ram[] = {
    {512, 36, 0.5},  {1024, 18, 0.5}, {2048, 9, 0.5}, {4096, 4, 0.5}, {8192, 2, 0.5},
    {16384, 1, 0.5}, {512, 72, 1},    {1024, 36, 1},  {2048, 18, 1},  {4096, 9, 1},
    {8192, 4, 1},    {16384, 2, 1},   {32768, 1, 1},  {0, 0, 0}};
static const RamShape arria_ram[] = {{512, 40, 1}, {1024, 20, 1}, {2048, 10, 1}, {4096, 5, 1},
                                     {8192, 2, 1}, {16384, 1, 1}, {0, 0, 0}};
static const RamShape ecp5_ram[] = {{512, 36, 1}, {1024, 18, 1}, {2048, 9, 1}, {4096, 4, 1},
                                    {8192, 2, 1}, {16384, 1, 1}, {0, 0, 0}};
static const RamShape ice40_ram[] = {
    {256, 16, 1}, {512, 8, 1}, {1024, 4, 1}, {2048, 2, 1}, {0, 0, 0}};

static const RamShape xcup_lut_ram[] = {{32, 14, 8}, {64, 7, 8}, {0, 0, 0}};
static const RamShape xc7_lut_ram[] = {{32, 6, 4}, {64, 3, 4}, {0, 0, 0}};
static const RamShape arria_lut_ram[] = {{32, 20, 10}, {0, 0, 0}};
static const RamShape ecp5_lut_ram[] = {{16, 4, 6}, {0, 0, 0}};

#define SIX_INPUT_LUTS                                                                             \
    .lut_inputs = 6, .luts_per_logic = 1, .luts_per_shell_lut = 1, .joined_luts = 4,               \
    .luts_per_input = 0.55, .luts_per_rom_lut = 1.35
#define XILINX                                                                                     \
    SIX_INPUT_LUTS, .narrow_port = 18, .multipliers_per_dsp = 1, .ram_shapes = xilinx_ram,         \
                    .block_score = 514, .write_lane = 9, .memory_step = "map_memory",              \
                    .has_cascade = true, .has_cell_delays = true, .registers_tiers = true

enum { XCUP, XC7, ARRIA10, ECP5, ICE40 };

static const Family families[] = {
    [XCUP] = {.name = "xcup",
              .clock_mhz = 200,
              XILINX,
              .wide_port = 27,
              .lut_ram_shapes = xcup_lut_ram,
              .large_ram = {4096, 72, 1},
              .large_ram_has_two_ports = true,
              .synthesis = "synth_xilinx -family xcup -noiopad -noclkbuf",
              .counts_whole_dsps = true},
    [XC7] = {.name = "xc7",
             .clock_mhz = 150,
             XILINX,
             .wide_port = 25,
             .lut_ram_shapes = xc7_lut_ram,
             .synthesis = "synth_xilinx -family xc7 -noiopad -noclkbuf",
             .infers_dsp_registers = true},
    [ARRIA10] = {.name = "arria10",
                 .clock_mhz = 200,
                 SIX_INPUT_LUTS,
                 .wide_port = 19,
                 .narrow_port = 18,
                 .multipliers_per_dsp = 2,
                 .has_cascade = true,
                 .lut_ram_shapes = arria_lut_ram,
                 .ram_shapes = arria_ram,
                 .block_score = 256,
                 .write_lane = 10,
                 .infers_dsp_registers = true},
    [ECP5] = {.name = "ecp5",
              .clock_mhz = 140,
              .wide_port = 18,
              .narrow_port = 18,
              .multipliers_per_dsp = 1,
              .lut_inputs = 4,
              .luts_per_logic = 1.4,
              .luts_per_shell_lut = 1.6,
              .joined_luts = 8,
              .luts_per_input = 1.1,
              .luts_per_rom_lut = 1.5,
              .lut_ram_shapes = ecp5_lut_ram,
              .ram_shapes = ecp5_ram,
              .block_score = 256,
              .write_lane = 9,
              .synthesis = "synth_ecp5",
              .primitives = "export/templates/yosys/o2h_ecp5.v"},
    [ICE40] = {.name = "ice40",
               .clock_mhz = 48,
               .wide_port = 16,
               .narrow_port = 16,
               .multipliers_per_dsp = 1,
               .lut_inputs = 4,
               .luts_per_logic = 1.45,
               .luts_per_shell_lut = 1.55,
               .joined_luts = 1,
               .luts_per_input = 0.72,
               .luts_per_rom_lut = 2,
               .ram_shapes = ice40_ram,
               .block_score = 128,
               .write_lane = 1,
               .large_ram = {16384, 16, 1},
               .synthesis = "synth_ice40 -dsp -device u",
               .shares_cells = true},
};

static const Device default_device = {"unlimited",
                                      &families[XCUP],
                                      {INFINITY, INFINITY, INFINITY, INFINITY, INFINITY},
                                      "xczu9eg-ffvb1156-2-e"};

// DSPs, LUTs, flip-flops, block RAMs and large RAMs. An Arria 10 ALM counts as one LUT.
static const Device devices[] = {
    {"ice40up5k", &families[ICE40], {8, 5280, 5280, 30, 4}, "up5k-sg48"},
    {"lfe5u-25f", &families[ECP5], {28, 24288, 24288, 56, 0}, "25k-CABGA381"},
    {"lfe5u-45f", &families[ECP5], {72, 43848, 43848, 108, 0}, "45k-CABGA381"},
    {"lfe5u-85f", &families[ECP5], {156, 83640, 83640, 208, 0}, "85k-CABGA381"},
    {"xc7z010", &families[XC7], {80, 17600, 35200, 60, 0}, "xc7z010clg400-1"},
    {"xc7a35t", &families[XC7], {90, 20800, 41600, 50, 0}, "xc7a35tcsg324-1"},
    {"xc7z020", &families[XC7], {220, 53200, 106400, 140, 0}, "xc7z020clg400-1"},
    {"xc7a100t", &families[XC7], {240, 63400, 126800, 135, 0}, "xc7a100tcsg324-1"},
    {"xc7k325t", &families[XC7], {840, 203800, 407600, 445, 0}, "xc7k325tffg900-2"},
    {"xc7z045", &families[XC7], {900, 218600, 437200, 545, 0}, "xc7z045ffg900-2"},
    {"xczu3eg", &families[XCUP], {360, 70560, 141120, 216, 0}, "xczu3eg-sbva484-1-e"},
    {"xck26", &families[XCUP], {1248, 117120, 234240, 144, 64}, "xck26-sfvc784-2LV-c"},
    {"xczu7ev", &families[XCUP], {1728, 230400, 460800, 312, 96}, "xczu7ev-ffvc1156-2-e"},
    {"xczu9eg", &families[XCUP], {2520, 274080, 548160, 912, 0}, "xczu9eg-ffvb1156-2-e"},
    {"10as027", &families[ARRIA10], {830, 101620, 406480, 750, 0}, "10AS027E3F29I2SG"},
};

const Family *family_find(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (g_str_equal(families[i].name, name))
            return &families[i];
    return NULL;
}

const Device *device_table(int *count) {
    *count = G_N_ELEMENTS(devices);
    return devices;
}

const char *const resource_keys[] = {"dsps", "luts", "ffs", "ram_blocks", "large_ram_blocks"};

json_t *resources_put(json_t *object, Resources resources) {
    json_object_set_new(object, "dsps", json_integer(llround(resources.dsps)));
    json_object_set_new(object, "luts", json_integer(llround(resources.luts)));
    json_object_set_new(object, "ffs", json_integer(llround(resources.ffs)));
    json_object_set_new(object, "ram_blocks", json_real(resources.ram_blocks));
    json_object_set_new(object, "large_ram_blocks",
                        json_integer(llround(resources.large_ram_blocks)));
    return object;
}

json_t *device_to_json(const Device *device) {
    return resources_put(json_pack("{s:s, s:s, s:s}", "name", device->name, "family",
                                   device->family->name, "part", device->part),
                         device->capacity);
}

static bool check_device(const Device *device, const char *path, GError **error) {
    if (!device->family)
        return fail(error, "%s: \"family\" must be xcup, xc7, arria10, ecp5 or ice40", path);
    // Both names go into scripts.
    if (!description_is_plain(device->name) || !description_is_plain(device->part))
        return fail(error,
                    "%s: \"name\" and \"part\" may hold only letters, digits, '_', '.' and '-'",
                    path);
    const Resources *has = &device->capacity;
    const double counts[] = {has->dsps, has->luts, has->ffs, has->ram_blocks,
                             has->large_ram_blocks};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (counts[i] < 0 || counts[i] > 1e9)
            return fail(error, "%s: every count must lie between 0 and 1,000,000,000", path);
    if (has->large_ram_blocks > 0 && device->family->large_ram.depth == 0)
        return fail(error, "%s: the %s family has no large RAMs; remove \"large_ram_blocks\"", path,
                    device->family->name);
    return true;
}

bool resources_check_types(const json_t *object, const char *where, GError **error) {
    DescriptionKey keys[RESOURCE_KINDS + 1] = {0};
    for (int i = 0; i < RESOURCE_KINDS; i++)
        keys[i] = (DescriptionKey){resource_keys[i], KEY_NUMBER};
    return description_check_types(object, keys, where, error);
}

bool device_from_json(json_t *json, const char *where, Device *device, GError **error) {
    static const DescriptionKey texts[] = {
        {"name", KEY_TEXT}, {"family", KEY_TEXT}, {"part", KEY_TEXT}, {0}};
    if (!description_check_types(json, texts, where, error) ||
        !resources_check_types(json, where, error))
        return false;
    *device = (Device){0};
    Resources *has = &device->capacity;
    const char *family;
    json_error_t fault;
    if (json_unpack_ex(json, &fault, JSON_STRICT, "{s:s, s:s, s:s, s:F, s:F, s:F, s:F, s?F}",
                       "name", &device->name, "family", &family, "part", &device->part, "dsps",
                       &has->dsps, "luts", &has->luts, "ffs", &has->ffs, "ram_blocks",
                       &has->ram_blocks, "large_ram_blocks", &has->large_ram_blocks))
        return fail(error,
                    "%s is not a device file: %s. `onnx2hw devices --device NAME --json` prints "
                    "one to start from",
                    where, fault.text);
    device->family = family_find(family);
    if (!check_device(device, where, error))
        return false;
    device->name = g_intern_string(device->name);
    device->part = g_intern_string(device->part);
    return true;
}

static const Device *read_device(const char *path, GError **error) {
    json_auto_t *json = description_read(path, "device", error);
    Device device;
    if (!json || !device_from_json(json, path, &device, error))
        return NULL;
    return description_keep(&device, sizeof device);
}

const Device *device_built_in(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(devices); i++)
        if (g_ascii_strcasecmp(devices[i].name, name) == 0)
            return &devices[i];
    return NULL;
}

const Device *device_find(const char *name, GError **error) {
    const Device *known = name ? device_built_in(name) : &default_device;
    if (known)
        return known;
    if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return read_device(name, error);
    (void)fail_usage(error,
                     "'%s' is neither a known device nor a device file; `onnx2hw devices` lists "
                     "the known ones, and the boards for --board",
                     name);
    return NULL;
}
