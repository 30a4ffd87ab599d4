"""The functions and methods that are known to do nothing but return a value, print or draw.

Given plain data, none of them changes an argument, a setting or a file, or takes a number from a global random
generator. A word that is missing here costs only time: the statement that has it is run.
"""

from math import inf


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BUILTINS = _words("""
    abs all any bool dict display enumerate filter float format int isinstance len list map max min print range
    repr reversed round set sorted str sum tuple type zip
""")

# numpy writes its result into the argument that follows these many.
_ONE_ARGUMENT = _words(
    "abs absolute ceil cos exp floor isfinite isnan log log10 log1p log2 sign sin sqrt square"
)
_TWO_ARGUMENTS = _words("""
    all any argmax argmin cumsum dot max maximum mean median min minimum nanmean outer power prod round std sum var
""")
_THREE_ARGUMENTS = _words("clip percentile quantile")
MOST_ARGUMENTS = {
    name: count
    for count, names in enumerate((_ONE_ARGUMENT, _TWO_ARGUMENTS, _THREE_ARGUMENTS), 1)
    for name in names
}

_ON_AXES = _words("""
    annotate arrow axhline axhspan axis axline axvline axvspan bar bar_label barh box boxplot clabel colorbar
    contour contourf errorbar fill_between grid hexbin hist hist2d hlines imshow legend loglog margins matshow
    pcolormesh pie plot quiver scatter semilogx semilogy show stackplot stem step subplot subplots subplots_adjust
    suptitle text tick_params ticklabel_format tight_layout twinx twiny violinplot vlines
""")
_PYPLOT = _ON_AXES | _words("""
    Circle Line2D Rectangle axes cla clf close cm figtext figure gca gcf get_cmap setp title xlabel xlim xscale xticks
    ylabel ylim yscale yticks
""")
# Not `stripplot` or `catplot`, which jitter with numpy's global generator.
_SEABORN = _words("""
    FacetGrid JointGrid PairGrid barplot boxenplot boxplot color_palette countplot despine displot distplot ecdfplot
    heatmap histplot jointplot kdeplot lineplot lmplot move_legend pairplot pointplot regplot relplot residplot
    rugplot scatterplot violinplot
""")
_NUMPY = frozenset(MOST_ARGUMENTS) | _words("""
    allclose append arange argsort array asarray average c_ column_stack corrcoef count_nonzero cov diag diff e eye
    float64 full histogram hstack inf int64 isclose linalg.inv linalg.norm linalg.solve linspace logspace meshgrid
    nan newaxis ones ones_like pi polyfit polyval ravel repeat reshape shape sort tile transpose unique vstack where
    zeros zeros_like
""")
_PANDAS = _words("""
    DataFrame Series concat crosstab cut get_dummies isna isnull melt merge notna pivot_table qcut to_datetime
    to_numeric unique
""")

# By module. None stands for all that it has.
LIBRARIES: dict[str, frozenset[str] | None] = {
    "matplotlib.pyplot": _PYPLOT,
    "seaborn": _SEABORN,
    "numpy": _NUMPY,
    "pandas": _PANDAS,
    "math": None,
    "itertools": _words("chain combinations product"),
    "IPython.display": _words("HTML Image Latex Markdown YouTubeVideo display"),
    "plotly.express": _words("bar box colors histogram imshow line scatter scatter_3d violin"),
    "plotly.graph_objects": None,
    "plotly.graph_objs": None,
    "plotly.subplots": _words("make_subplots"),
    "statsmodels.nonparametric.smoothers_lowess": _words("lowess"),
}
DRAWING_LIBRARIES = ("matplotlib", "seaborn")
DRAWING_METHODS = _words("boxplot hist plot")  # Those of pandas, which draw with pyplot.

# Not `predict` or `transform`, by which a pipeline runs code of the student's.
METHODS = (
    _ON_AXES
    | frozenset(MOST_ARGUMENTS)
    | _words("""
    agg aggregate apply argsort assign astype between contains copy corr count describe diff drop drop_duplicates
    dropna duplicated endswith fillna filter first flatten format get groupby head idxmax idxmin info isin isna
    isnull items iterrows join keys last len lower map melt merge nlargest notna notnull nsmallest nunique pivot
    pivot_table query rank ravel reindex rename replace resample reset_index reshape rolling select_dtypes set_index
    shift size sort_index sort_values split stack startswith strip tail title to_frame to_list to_numpy tolist
    transpose unique unstack upper value_counts values where
    add_artist add_legend add_patch add_subplot add_trace area density get_legend_handles_labels get_xlim
    get_xticklabels get_xticks get_ylim invert_xaxis invert_yaxis kde line map_dataframe plot_joint plot_marginals
    plot_surface set set_aspect set_axis_labels set_size_inches set_title set_titles set_visible set_xlabel set_xlim
    set_xscale set_xticklabels set_xticks set_ylabel set_ylim set_yscale set_yticklabels set_yticks set_zlabel
    update_layout update_traces update_xaxes update_yaxes view_init
""")
)
# Any other attribute may be looked at, as a column is, but these might be handed to `map` or `apply` and called.
CHANGING_METHODS = _words("""
    add append clear discard extend fill fit fit_predict fit_transform insert partial_fit pop popitem predict put
    remove resize reverse sample setdefault sort transform update
""")
CHANGING_KEYWORDS = _words("bootstrap buf copy file inplace out overwrite_input x_jitter y_jitter")

# These change how later figures look, so they always run. But they look at no figure.
STYLES = _words("""
    matplotlib.pyplot.rc matplotlib.pyplot.style.use seaborn.set seaborn.set_context seaborn.set_palette
    seaborn.set_style seaborn.set_theme
""")


def most_arguments(name: str) -> float:
    return MOST_ARGUMENTS.get(name, inf)
