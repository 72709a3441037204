// Lists the parts that --device knows, and the boards of --board.
#include "api/commands/command.h"
#include "export/target/board_file.h"

static const OptionRow device_options[] = {
    {{"Devices", "device", ONNX2HW_TEXT, "NAME|FILE",
      .help = "show only this one; with --json, as a device file"},
     INTO(hardware.device)},
    {{"Devices", "board", ONNX2HW_TEXT, "NAME|FILE",
      .help = "show only this board; with --json, as a board file"},
     INTO(hardware.board)},
    {.parse = NULL},
};

// A device file names its family only, so what the family can do goes into the details.
static json_t *describe_device(const Device *device, json_t *details) {
    const Family *family = device->family;
    json_object_set_new(details, family->name,
                        json_pack("{sf si si si sb}", "clock_mhz", family->clock_mhz,
                                  "multipliers_per_dsp", family->multipliers_per_dsp, "wide_port",
                                  family->wide_port, "narrow_port", family->narrow_port,
                                  "has_synthesis", family->synthesis != NULL));
    return device_to_json(device);
}

static json_t *list_boards(void) {
    int count;
    const Board *boards = board_table(&count);
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, board_to_json(&boards[i]));
    return list;
}

static json_t *list_devices(const Execution *execution, GError **error) {
    if (!options_check_target(execution->options, error))
        return NULL;
    if (execution->options->hardware.board) {
        const Board *board = board_find(execution->options->hardware.board, error);
        return board ? board_to_json(board) : NULL;
    }
    const char *name = execution->options->hardware.device;
    if (name) {
        const Device *device = device_find(name, error);
        return device ? describe_device(device, execution->details) : NULL;
    }
    int count;
    const Device *devices = device_table(&count);
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, describe_device(&devices[i], execution->details));
    return json_pack("{s:o, s:o}", "devices", list, "boards", list_boards());
}

const Command devices_command = {
    .description = {"devices", NULL},
    .groups = {device_options},
    .execute = list_devices,
};
