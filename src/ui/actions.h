/* The one table of what the viewer can do. Keys, the prompt, scripts and the config file all go
 * through it, and the help screen and the manual's key list are made from it. */
#pragma once

#include "ui/app.h"

typedef struct Action Action;

typedef struct {
    App *app;
    const Action *action;
    const char *argument; /* the rest of the line; may be empty */
} Call;

struct Action {
    const char *name; /* one or two words */
    /* As in a usage line; NULL if it takes none. In brackets it is optional, and words in lower
     * case between '|' are its choices. */
    const char *argument;
    const char *keys; /* their names, with spaces between; or NULL */
    const char *help; /* untranslated */
    bool (*run)(const Call *call, GError **error);
    int parameter;       /* for the actions that share a function */
    bool asks;           /* its key opens the prompt for the argument */
    const char *heading; /* of the part of the help that it starts; untranslated */
};

/* Ends with an empty row. */
extern const Action actions[];

/* The action that a command starts with, and what follows its name. */
const Action *action_find(const char *command, const char **argument, GError **error);
/* Which of the action's choices a word is. */
bool action_choose(const Action *action, const char *word, int *choice, GError **error);
/* The choice that the call names, or else the one after `current`. */
bool call_choice(const Call *call, int current, int *choice, GError **error);
GStrv action_choices(const Action *action);
/* A line each: the name, the argument, the keys, the help and the heading, between tabs. */
char *actions_list(void);
