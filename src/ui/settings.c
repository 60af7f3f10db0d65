#include "ui/settings.h"

#include "model/error.h"
#include "ui/actions.h"

#include <glib/gi18n.h>

static void binding_clear(void *binding)
{
    g_free(((KeyBinding *)binding)->command);
}

/* The command gets these keys and no others, and they leave whatever they did before. */
static bool bind_keys(Settings *settings, const char *command, const char *names, GError **error)
{
    g_auto(GStrv) words = g_strsplit(names, " ", -1);
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(Keystroke));
    for (char **word = words; *word; word++) {
        const Keystroke key = key_parse(*word);
        if (key)
            g_array_append_val(keys, key);
        else if (**word)
            return error_usage(error, _("no key is called “%s”"), *word);
    }
    for (guint i = settings->bindings->len; i > 0; i--) {
        const KeyBinding *binding = &g_array_index(settings->bindings, KeyBinding, i - 1);
        bool replaced = g_str_equal(binding->command, command);
        for (guint each = 0; each < keys->len; each++)
            replaced |= binding->key == g_array_index(keys, Keystroke, each);
        if (replaced)
            g_array_remove_index(settings->bindings, i - 1);
    }
    for (guint i = 0; i < keys->len; i++)
        g_array_append_vals(settings->bindings,
                            &(KeyBinding){g_array_index(keys, Keystroke, i), g_strdup(command)}, 1);
    return true;
}

Settings *settings_new(void)
{
    Settings *settings = g_new(Settings, 1);
    *settings = (Settings){.glyphs = &unicode_glyphs,
                           .mouse = true,
                           .bindings = g_array_new(FALSE, FALSE, sizeof(KeyBinding)),
                           .defaults = g_ptr_array_new_with_free_func(g_free),
                           .mistakes = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(settings->bindings, binding_clear);
    theme_init(&settings->theme);
    for (const Action *action = actions; action->name; action++)
        if (action->keys)
            bind_keys(settings, action->name, action->keys, NULL);
    return settings;
}

void settings_free(Settings *settings)
{
    g_array_unref(settings->bindings);
    g_ptr_array_unref(settings->defaults);
    g_ptr_array_unref(settings->mistakes);
    g_free(settings);
}

static bool set_key(Settings *settings, const char *command, const char *names, GError **error)
{
    return action_find(command, NULL, error) && bind_keys(settings, command, names, error);
}

static bool set_colour(Settings *settings, const char *role, const char *value, GError **error)
{
    return theme_set_colour(&settings->theme, role, value, error);
}

static bool set_flag(bool *flag, const char *value, GError **error)
{
    if (!g_str_equal(value, "true") && !g_str_equal(value, "false"))
        return error_usage(error, _("“%s” is neither true nor false"), value);
    *flag = g_str_equal(value, "true");
    return true;
}

static bool set_default(Settings *settings, const char *key, const char *value, GError **error)
{
    static const char *const commands[] = {"clock", "group", "sort", "threads", NULL};
    if (g_str_equal(key, "theme"))
        return theme_choose(&settings->theme, value, error);
    if (g_str_equal(key, "ascii") || g_str_equal(key, "mouse"))
        return set_flag(g_str_equal(key, "ascii") ? &settings->ascii : &settings->mouse, value,
                        error);
    if (!g_strv_contains(commands, key))
        return error_usage(error, "%s", _("no such setting"));
    int choice;
    if (!action_choose(action_find(key, NULL, NULL), value, &choice, error))
        return false;
    g_ptr_array_add(settings->defaults, g_strdup_printf("%s %s", key, value));
    return true;
}

typedef bool Setter(Settings *settings, const char *key, const char *value, GError **error);

static Setter *setter_of(const char *group)
{
    static const struct {
        const char *group;
        Setter *set;
    } setters[] = {{"keys", set_key},
                   {"colours", set_colour},
                   {"colors", set_colour},
                   {"defaults", set_default}};
    for (size_t i = 0; i < G_N_ELEMENTS(setters); i++)
        if (g_str_equal(group, setters[i].group))
            return setters[i].set;
    return NULL;
}

void settings_parse(Settings *settings, const char *name, const char *text, size_t size)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) error = NULL;
    /* What stands above a line that does not parse is still used. */
    if (!g_key_file_load_from_data(file, text, size, G_KEY_FILE_NONE, &error))
        g_ptr_array_add(settings->mistakes, g_strdup_printf("%s: %s", name, error->message));
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group; group++) {
        Setter *set = setter_of(*group);
        g_auto(GStrv) keys = g_key_file_get_keys(file, *group, NULL, NULL);
        if (!set)
            g_ptr_array_add(
                settings->mistakes,
                g_strdup_printf(_("%s: [%s]: the groups are defaults, keys and colours"), name,
                                *group));
        for (char **key = keys; set && *key; key++) {
            g_autofree char *value = g_key_file_get_value(file, *group, *key, NULL);
            g_clear_error(&error);
            if (!set(settings, *key, g_strstrip(value), &error))
                g_ptr_array_add(settings->mistakes, g_strdup_printf("%s: [%s] %s: %s", name, *group,
                                                                    *key, error->message));
        }
    }
}

void settings_load(Settings *settings)
{
    g_autofree char *path = g_build_filename(g_get_user_config_dir(), PACKAGE, "config", NULL);
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    size_t size;
    if (g_file_get_contents(path, &text, &size, &error))
        settings_parse(settings, path, text, size);
    else if (g_file_test(path, G_FILE_TEST_EXISTS))
        g_ptr_array_add(settings->mistakes, g_strdup(error->message));
}

const char *settings_command(const Settings *settings, Keystroke key)
{
    for (guint i = 0; i < settings->bindings->len; i++)
        if (g_array_index(settings->bindings, KeyBinding, i).key == key)
            return g_array_index(settings->bindings, KeyBinding, i).command;
    return NULL;
}

char *settings_keys(const Settings *settings, const char *command, int limit)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < settings->bindings->len && limit > 0; i++) {
        const KeyBinding *binding = &g_array_index(settings->bindings, KeyBinding, i);
        if (g_str_equal(binding->command, command)) {
            g_string_append_printf(names, "%s%s", names->len ? " " : "",
                                   key_spelling(binding->key).text);
            limit--;
        }
    }
    return g_string_free(names, FALSE);
}
