// Runs Engine.cs as Godot's editor runs a game: from memory, in a load context of its own, with the
// game's folder as the base directory.
using System;
using System.IO;
using System.Runtime.Loader;

static class Editor
{
    static int Main(string[] args)
    {
        AppDomain.CurrentDomain.SetData("APP_CONTEXT_BASE_DIRECTORY", Path.GetDirectoryName(args[0]) + "/");
        using var bytes = File.OpenRead(args[0]);
        return (int)new AssemblyLoadContext("game", true).LoadFromStream(bytes).GetType("Engine").GetMethod("Main").Invoke(null, null);
    }
}
