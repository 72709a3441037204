#include "export/units/parts/constant_table.h"

#include "export/units/parts/parts.h"

typedef unsigned __int128 WideBits;

static int bit_length(WideBits bits) {
    uint64_t high = (uint64_t)(bits >> 64);
    uint64_t low = (uint64_t)bits;
    if (high)
        return 128 - __builtin_clzll(high);
    return low ? 64 - __builtin_clzll(low) : 0;
}

int wide_signed_bits(Wide low, Wide high) {
    return bit_length((WideBits)MAX(high, ~low)) + 1;
}

static void size_constants(ConstantTable *table) {
    Wide first[MAX_TABLE_CONSTANTS], values[MAX_TABLE_CONSTANTS];
    WideBits magnitudes[MAX_TABLE_CONSTANTS] = {0};
    WideBits differences[MAX_TABLE_CONSTANTS] = {0};
    table->values(table->context, 0, first);
    for (int channel = 0; channel < table->channels; channel++) {
        table->values(table->context, channel, values);
        for (int i = 0; i < table->count; i++) {
            magnitudes[i] |= (WideBits)(values[i] < 0 ? ~values[i] : values[i]);
            differences[i] |= (WideBits)(values[i] ^ first[i]);
        }
    }
    table->lane_bits = 0;
    for (int i = 0; i < table->count; i++) {
        TableConstant *constant = &table->constants[i];
        if (constant->may_grow)
            constant->bits = MAX(constant->bits, bit_length(magnitudes[i]) + constant->is_signed);
        int stored_bits = MIN(constant->bits, bit_length(differences[i]));
        constant->stored_bits = stored_bits;
        constant->shared = (Wide)((WideBits)first[i] >> stored_bits << stored_bits);
        constant->varying = (Wide)(differences[i] & (((WideBits)1 << stored_bits) - 1));
        constant->position = table->lane_bits;
        table->lane_bits += stored_bits;
    }
}

static void set_parameters(Instance *instance, const char *table, const TableConstant *constant) {
    g_autofree char *name = g_strconcat(table, "_", constant->name, NULL);
    if (constant->may_grow)
        instance_set_member(instance, name, "BITS", constant->bits);
    if (constant->stored_bits)
        instance_set_member(instance, name, "STORED_BITS", constant->stored_bits);
    if (constant->shared)
        instance_set_wide_member(instance, name, "SHARED", constant->shared);
}

static void fill_lane(Image *image, const ConstantTable *table, int row, int lane) {
    const LaneMap *map = &table->map;
    int channel = map->channel ? map->channel(map->context, row, lane) : row * map->lanes + lane;
    if (!map->channel && map->rows == 1)
        channel %= table->channels;
    if (channel < 0 || channel >= table->channels)
        return;
    Wide values[MAX_TABLE_CONSTANTS];
    table->values(table->context, channel, values);
    for (int i = 0; i < table->count; i++) {
        const TableConstant *constant = &table->constants[i];
        int64_t position = (int64_t)lane * table->lane_bits + constant->position;
        for (int done = 0; done < constant->stored_bits; done += 64)
            image_put(image, row, position + done, MIN(64, constant->stored_bits - done),
                      (int64_t)(values[i] >> done));
    }
}

void constant_table_describe(Instance *instance, const char *name, ConstantTable *table) {
    size_constants(table);
    for (int i = 0; instance->wants_contents && i < table->count; i++)
        set_parameters(instance, name, &table->constants[i]);
    if (table->lane_bits == 0)
        return;

    // With one row the stored bits never change, and synthesis removes their delay lines.
    const LaneMap *map = &table->map;
    for (int i = 0; map->rows > 1 && i < table->count; i++) {
        const TableConstant *constant = &table->constants[i];
        delay_describe(instance, map->lanes * constant->stored_bits, constant->delay);
    }
    double blocks_before = instance->cost.ram_blocks;
    Image *image = instance_rom(instance, name, map->rows, (int64_t)map->lanes * table->lane_bits);
    table->is_block_rom = instance->cost.ram_blocks > blocks_before;
    for (int row = 0; image && row < map->rows; row++)
        for (int lane = 0; lane < map->lanes; lane++)
            fill_lane(image, table, row, lane);
}

void table_join_describe(Instance *instance, const ConstantTable *table, int bits) {
    int lanes = table->map.lanes;
    delay_describe(instance, lanes * bits, table_join_stages(table));
    if (table->is_block_rom)
        delay_describe(instance, lanes * table->lane_bits, 1);
}
