// Everything that says how a model file becomes a float graph, and how data reaches it. An N2D2 INI
// file and the options both fill one in.
#pragma once

#include "frontend/data/images/preprocessing.h"
#include "frontend/data/score.h"
#include "frontend/onnx/import.h"
#include "frontend/stages/input_stage.h"
#include "frontend/stages/output_stage.h"

// What a design folder must remember about data.
typedef struct {
    Preprocessing preprocessing;
    Scoring scoring;
} DataRules;

json_t *data_rules_store(const DataRules *rules);
// False if `stored` is damaged.
bool data_rules_load(json_t *stored, DataRules *rules);

typedef struct {
    char *model_path;
    GBytes *model_bytes;                        // as `contents` in ImportOptions
    GPtrArray *input_shapes, *stop_at, *ignore; // as in ImportOptions; they own their text
    GPtrArray *states, *input_values;           // likewise
    bool transpose;

    Shape data_shape;       // N2D2's [sp]; zero if not given
    bool impose_data_shape; // on the model, instead of checking it
    int axis_order[3];      // from the data to the model, over (x, y, channel)

    Normalization normalization;
    RawType raw_type;
    FinalSoftmax softmax;
    OutputStage stage;
    DataRules rules;
} Recipe;

Recipe *recipe_new(void);
void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)

// The result points into `recipe`.
ImportOptions recipe_import_options(const Recipe *recipe);

// The three steps from the model to its float graph, in order.
Graph *recipe_import(const Recipe *recipe, GError **error);
bool recipe_add_input_stage(const Recipe *recipe, Graph *graph, GError **error);
bool recipe_add_output_stage(const Recipe *recipe, Graph *graph, GError **error);
