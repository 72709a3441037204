// One use of a hardware template: its parameters, its memory images and what it costs.
// A unit describes itself once, here, and both the scheduler and the emitter read the result.
// While the scheduler only weighs a plan, `wants_contents` is false and images are not filled.
#pragma once

#include "export/rtl/image.h"
#include "export/target/device.h"
#include "export/target/logic_cost.h"
#include "export/target/memory_cost.h"

// Wide enough for a rescale's offset, with its rounding and zero point folded in.
typedef __int128 Wide;

// Some items of one kind, as instance_logic was told of them.
typedef struct {
    const LogicCost *item;
    double count;
} LogicCount;

typedef struct {
    const Family *family;
    bool wants_contents;
    bool lut_multipliers;  // build every multiplier from LUTs
    double luts_per_block; // a memory takes block RAM if that saves more LUTs than this per block
    double luts_per_large_block; // the same for UltraRAM or SPRAM
    bool loadable_weights;

    GPtrArray *parameters; // "NAME(value)"
    GPtrArray *images;     // Image *
    GArray *logic;         // LogicCount: what the cost of the logic is made of
    Resources cost;
    int64_t weight_bits, activation_bits; // storage, as allocated
    int64_t lut_macs;                     // products per cycle that take no DSP
} Instance;

// Starts an instance. `parameters`, `images` and `logic` exist only if contents are wanted.
Instance instance_new(const Family *family, bool wants_contents);
void instance_clear(Instance *instance);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Instance, instance_clear)

// An empty instance with the same settings, on which to weigh one way of building a part. It wants
// no contents, and needs no clearing.
Instance instance_trial(const Instance *instance);

// Its logic and memories, in LUTs.
double instance_price(const Instance *instance);

void instance_set(Instance *instance, const char *name, int64_t value);

// Sets GROUP_MEMBER. A wide one is a parameter of 96 bits.
void instance_set_member(Instance *instance, const char *group, const char *member, int64_t value);
void instance_set_wide_member(Instance *instance, const char *group, const char *member,
                              Wide value);

// A parameter that picks one of the template's modes by its name, of at most 16 characters.
void instance_set_mode(Instance *instance, const char *name, const char *mode);

// Sets NAME_STYLE, the mode of a memory.
void instance_set_style(Instance *instance, const char *name, MemoryStyle style);

// Sets it to block RAM in tiers; see memory_tier_words.
void instance_set_tiers(Instance *instance, const char *name, int tier_words);

// A parameter with a 32-bit number for each of `count` inputs or lanes, the first one lowest.
void instance_set_list(Instance *instance, const char *name, const int *values, int count);

// Declares an o2h_rom: sets NAME_FILE and NAME_STYLE and adds its cost. Returns the image to fill,
// or NULL if contents are not wanted.
Image *instance_rom(Instance *instance, const char *name, int64_t depth, int64_t width);

// The same for `copies` ROMs that share one image.
Image *instance_roms(Instance *instance, const char *name, int64_t depth, int64_t width,
                     int copies);

// Declares `copies` o2h_ram of activations: sets NAME_STYLE, adds their cost and returns the style.
MemoryStyle instance_ram(Instance *instance, const char *name, int64_t depth, int64_t width,
                         int copies);

// The same for o2h_tier_ram. It adds the registers of all tiers but the first.
MemoryStyle instance_tier_ram(Instance *instance, const char *name, int64_t depth, int64_t width,
                              int copies);

// The same for the memory of an o2h_fifo_store, which may also be a pair of single-port banks.
MemoryStyle instance_fifo_ram(Instance *instance, const char *name, int64_t depth, int64_t width);

// The same for small ones that must not be in blocks.
void instance_logic_ram(Instance *instance, const char *name, int64_t depth, int64_t width,
                        int copies);

// Declares `copies` o2h_multiply of signed operands: sets NAME_A_PORT and NAME_B_PORT and adds
// their cost. An operand of at most ADDER_MULTIPLIER_BITS and a sign takes no DSP.
void instance_multiply(Instance *instance, const char *name, int a_bits, int b_bits, int copies);

// The same in DSPs, however narrow the operands.
void instance_dsp_multiply(Instance *instance, const char *name, int a_bits, int b_bits,
                           int copies);

// The DSP products that instance_multiply cuts one multiplication into; 0 if it takes adders.
int64_t instance_multiply_pieces(const Instance *instance, int a_bits, int b_bits);

// The image that `parameter` names, or NULL. The instance must want contents.
Image *instance_image(const Instance *instance, const char *parameter);

// Once a ROM is filled, takes off the blocks that synthesis saves on bits that never change, such
// as the weights of dead channels.
void instance_trim_rom(Instance *instance, const Image *image);

// Makes all that has been declared so far count `copies` times.
void instance_repeat(Instance *instance, int copies);

// Adds the cost of other logic: `count` of this item.
void instance_logic(Instance *instance, const LogicCost *item, double count);
