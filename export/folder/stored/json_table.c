#include "export/folder/stored/json_table.h"

#include "base/json_fields.h"

#include <math.h>

static json_t *write_value(const JsonKey *row, const void *value) {
    switch (row->type) {
    case VALUE_BOOL:
        return json_boolean(*(const bool *)value);
    case VALUE_INT:
        return json_integer(*(const int *)value);
    case VALUE_UINT32:
        return json_integer(*(const uint32_t *)value);
    case VALUE_INT64:
        return json_integer(*(const int64_t *)value);
    case VALUE_REAL:
        return json_real(*(const double *)value);
    case VALUE_WHOLE:
        return json_integer(llround(*(const double *)value));
    case VALUE_TEXT:
        return json_valid_string(*(const char *const *)value);
    case VALUE_CHOICE:
        return json_string(row->choices[*(const int *)value]);
    case VALUE_OBJECT:
    case VALUE_INLINED:
        return json_table_write(row->table, value);
    case VALUE_JSON:
        return json_incref(*(json_t *const *)value);
    }
    g_assert_not_reached();
}

static json_t *write_list(const JsonKey *row, const char *source) {
    const char *member = source + row->offset;
    const char *elements = row->room ? member : *(const char *const *)member;
    int count = *(const int *)(source + row->count_offset);
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, write_value(row, elements + i * row->size));
    return list;
}

static bool is_written(const JsonKey *row, const char *source) {
    if (row->presence == KEY_UNLESS_NULL)
        return *(const char *const *)(source + row->offset) != NULL;
    return row->presence == KEY_REQUIRED || *(const bool *)(source + row->flag_offset);
}

json_t *json_table_write(const JsonKey *table, const void *source) {
    json_t *object = json_object();
    for (const JsonKey *row = table; row->key; row++) {
        if (!is_written(row, source))
            continue;
        json_t *value = row->is_list ? write_list(row, source)
                                     : write_value(row, (const char *)source + row->offset);
        if (row->type == VALUE_INLINED)
            json_object_update_new(object, value);
        else
            json_object_set_new(object, row->key, value);
    }
    return object;
}

static bool refuse(const JsonKey *row, GError **error) {
    return fail(error, "\"%s\" is missing or not valid", row->key);
}

static bool is_valid_integer(const JsonKey *row, const json_t *json) {
    json_int_t number = json_integer_value(json);
    if (!json_is_integer(json) ||
        (row->type == VALUE_INT && (number < INT_MIN || number > INT_MAX)) ||
        (row->type == VALUE_UINT32 && (number < 0 || number > UINT32_MAX)))
        return false;
    return !row->is_bounded || (number >= row->low && number <= row->high);
}

static bool read_value(const JsonKey *row, json_t *json, void *value, Allocations *allocations,
                       GError **error) {
    switch (row->type) {
    case VALUE_BOOL:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json) || refuse(row, error);
    case VALUE_INT:
        *(int *)value = (int)json_integer_value(json);
        return is_valid_integer(row, json) || refuse(row, error);
    case VALUE_UINT32:
        *(uint32_t *)value = (uint32_t)json_integer_value(json);
        return is_valid_integer(row, json) || refuse(row, error);
    case VALUE_INT64:
        *(int64_t *)value = json_integer_value(json);
        return is_valid_integer(row, json) || refuse(row, error);
    case VALUE_REAL:
    case VALUE_WHOLE: // a formatter may write 2.0 as 2
        *(double *)value = json_number_value(json);
        return json_is_number(json) || refuse(row, error);
    case VALUE_TEXT:
        *(const char **)value = json_string_value(json);
        return json_is_string(json) || refuse(row, error);
    case VALUE_CHOICE:
        *(int *)value = json_choice_index(json, row->choices, row->choice_count);
        return *(int *)value >= 0 || refuse(row, error);
    case VALUE_OBJECT:
    case VALUE_INLINED:
        if (!json_is_object(json))
            return refuse(row, error);
        return json_table_read(row->table, json, value, allocations, error);
    case VALUE_JSON:
        *(json_t **)value = json;
        return json_is_object(json) || refuse(row, error);
    }
    g_assert_not_reached();
}

static bool read_list(const JsonKey *row, const json_t *list, char *target,
                      Allocations *allocations, GError **error) {
    int count = (int)json_array_size(list);
    if (!json_is_array(list) || (row->room && count > row->room))
        return refuse(row, error);
    char *elements = target + row->offset;
    if (!row->room) {
        elements = allocations_keep(allocations, g_malloc0_n(count, row->size));
        *(char **)(target + row->offset) = elements;
    }
    *(int *)(target + row->count_offset) = count;
    for (int i = 0; i < count; i++)
        if (!read_value(row, json_array_get(list, i), elements + i * row->size, allocations, error))
            return false;
    return true;
}

bool json_table_read(const JsonKey *table, const json_t *object, void *target,
                     Allocations *allocations, GError **error) {
    char *base = target;
    for (const JsonKey *row = table; row->key; row++) {
        json_t *json =
            row->type == VALUE_INLINED ? (json_t *)object : json_object_get(object, row->key);
        if (!json && row->presence != KEY_REQUIRED)
            continue;
        if (row->presence == KEY_IF_FLAG)
            *(bool *)(base + row->flag_offset) = true;
        bool is_read = row->is_list ? read_list(row, json, base, allocations, error)
                                    : read_value(row, json, base + row->offset, allocations, error);
        if (!is_read)
            return false;
    }
    return true;
}
